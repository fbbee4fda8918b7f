"""Turn other programs' files into entries. They write nothing."""
