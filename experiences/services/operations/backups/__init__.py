"""One file that holds a whole installation, whichever database and file storage it runs on."""
