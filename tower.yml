reports:
  "**/report.html":
    display: Report
  "**/verdicts.tsv":
    display: One verdict for each pair of TFs
  "**/drivers.tsv":
    display: Each group's driver TFs
  "**/region_pairs.tsv":
    display: TF pairs, tested across regions
  "**/network.tsv":
    display: Called TF pairs and their genes
  "**/pairs.tsv":
    display: TF pairs, tested across their genes
  "**/safeguard.tsv":
    display: Safeguard TFs
  "**/logics.tsv":
    display: Each gene's regulatory logic
