"""`match`: many games between two players, and what they show."""
