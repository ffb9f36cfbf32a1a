"""Looking inside the user's functions and objects: their source, their contents and their fingerprints."""
