"""What everything else is written in terms of: checked calls to the rules, scores, recursion and text."""
