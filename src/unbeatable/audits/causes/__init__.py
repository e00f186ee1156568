"""These modules compare a bot's moves with those of faulty solvers, to name a likely cause."""
