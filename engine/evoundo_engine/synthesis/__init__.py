"""The repair loop, and the synthesizers that it asks for better programs."""
