"""Data sets, the recommended recipe and its evaluation."""

import os

# TensorFlow's start-up chatter would bury the progress.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
