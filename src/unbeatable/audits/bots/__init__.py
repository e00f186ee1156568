"""Each bot turns a position into a reply: a function, a program, a command or a strategy."""
