"""The methods that LA-MCTS is compared with."""
