"""One `Language` for each kind of program: its grammar, and text to tree and back."""
