"""Model versions, the parts that they are made of, and the trainings that make them."""
