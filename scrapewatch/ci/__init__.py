"""What a night in CI needs beyond the run itself: secrets, requests, test results and the job summary."""
