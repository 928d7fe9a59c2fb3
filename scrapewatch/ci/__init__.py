"""What a night in CI needs beyond the run itself: test results and the job summary."""
