"""What an overview paper says about all the runs together: `analyze`."""
