"""Checkpoints to ONNX graphs.

The graphs are assembled from the checkpoint's weights rather than traced. That puts in the runtime's fused
attention operators, lets each layer have its own precision, and spares users a torch install.
"""
