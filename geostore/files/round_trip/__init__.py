"""Results that are written to a file, and known again as predictions or corrections when that file comes back."""
