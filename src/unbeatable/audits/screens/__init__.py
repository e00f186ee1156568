"""These modules read a program's screens as a person does: its menus, its prompts and its board."""
