"""What a study tells the runner: its options, stages and results."""
