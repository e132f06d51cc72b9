"""All that differs between kinds of question answering, one file each."""
