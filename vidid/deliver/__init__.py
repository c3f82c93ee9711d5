"""Scripts in the forms that people use them."""
