"""Pathways: from a protein network and a gene list to candidate genes."""
