"""From a folder of teams' submissions to a leaderboard."""
