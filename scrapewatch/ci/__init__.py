"""What a night in CI needs beyond the run itself: test results, the job summary, and the workflow."""
