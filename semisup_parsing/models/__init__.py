"""AllenNLP models: the parser, the parts that StructVAE adds, and the model that holds them all."""
