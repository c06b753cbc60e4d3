import signal

# A background job inherits an ignored Ctrl-C, and would pass that on to the scripts that we test.
signal.signal(signal.SIGINT, signal.default_int_handler)
