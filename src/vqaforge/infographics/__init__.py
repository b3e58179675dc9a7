"""What only the infographics pipeline needs: collecting, deduplicating and screening images, and questions on them."""
