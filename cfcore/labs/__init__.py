"""Problems, the sheet that solves them, and how they are posed, marked and explained."""
