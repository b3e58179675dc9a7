"""Writing questions on an infographic, grounding their answers in its words, and judging them."""
