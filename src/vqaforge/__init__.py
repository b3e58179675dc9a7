"""vqaforge"""
