"""Conversion of safetensors checkpoints to quantized ONNX graphs, without torch."""
