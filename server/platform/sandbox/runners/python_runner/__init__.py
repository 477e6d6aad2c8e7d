"""What runs in each child that python_main.py forks."""
