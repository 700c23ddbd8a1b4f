"""From a source to a program: preprocess it, rewrite what is not C++, compile it, and keep it."""
