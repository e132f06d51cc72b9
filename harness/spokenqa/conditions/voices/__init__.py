"""Made speech: a Piper voice's files, the words that it is given, and its clips."""
