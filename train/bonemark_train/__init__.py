"""Data sets, the recommended recipe and its evaluation."""

import os

# TensorFlow's start-up chatter would bury the progress.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # convolutions train 1.4 times as fast
