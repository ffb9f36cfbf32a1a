"""The local web application behind `fminimax serve`. Nothing in it is public."""
