"""The engines that turn sentences into scored hypotheses, and choosing among them."""
