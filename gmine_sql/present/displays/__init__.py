"""What a notebook shows for affinities, scores and a profile: HTML with no script or network."""
