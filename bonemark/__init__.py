"""Tell cut, tooth and trampling marks on bone apart in microscope photographs."""

from bonemark.classifier import Classifier
from bonemark.errors import BonemarkError, BundleError, PhotographError
from bonemark.result import Failure, Result

__all__ = ["BonemarkError", "BundleError", "Classifier", "Failure", "PhotographError", "Result"]
