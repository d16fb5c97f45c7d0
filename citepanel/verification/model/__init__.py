"""The entailment model: which one, its files, and running it with ONNX Runtime."""
