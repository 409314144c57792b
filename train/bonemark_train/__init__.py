"""Data sets, the recommended recipe and its evaluation."""

import logging
import os

# TensorFlow's chatter would bury the progress.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())
