"""Model cards, Hub uploads and exports."""
