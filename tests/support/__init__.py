"""Code that several test files share. Stored files and the games that they were made from are in `fixtures`."""
