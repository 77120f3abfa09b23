"""The test across regions: do regions with sites of two TFs respond beyond the single effects?"""
