"""What only the wiki pipeline needs: Wikipedia's dumps and APIs, its pages, their figures and their snapshots."""
