"""Between the values of a program and the words of its utterance, in any language."""
