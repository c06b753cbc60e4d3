"""The protocol buffer in which NAS-Bench-101 reports a training run: the fields that we read."""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

_SCHEMA = """
name: "metrics.proto"
message_type {
  name: "Evaluation"
  field { name: "validation_accuracy" number: 4 type: TYPE_DOUBLE label: LABEL_OPTIONAL }
  field { name: "test_accuracy" number: 5 type: TYPE_DOUBLE label: LABEL_OPTIONAL }
}
message_type {
  name: "Metrics"
  field { name: "evaluations" number: 1 type_name: "Evaluation" label: LABEL_REPEATED }
  field { name: "trainable_parameters" number: 2 type: TYPE_INT32 label: LABEL_OPTIONAL }
}
"""

_pool = descriptor_pool.DescriptorPool()
_pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
Metrics = message_factory.GetMessageClass(_pool.FindMessageTypeByName("Metrics"))
