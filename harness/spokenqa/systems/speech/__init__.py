"""From sound to text: clips, recognisers and how close their transcripts are."""
