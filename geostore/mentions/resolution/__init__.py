"""Deciding which place each span means: `candidates` weighs the namesakes, and `resolver` refines and checks that."""
