"""From a Keras model to a bundle, and from a bundle to other runtimes."""
