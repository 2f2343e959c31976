"""What several systems need, for any plug-in to use. Import the modules: they load no more than they need."""
