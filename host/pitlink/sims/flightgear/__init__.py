"""FlightGear, through the web server that `--httpd` starts."""
