package settings

// RepoFiles are the names of a repository's config file. If it has both, they are read in this order.
var RepoFiles = []string{".pullwright.yaml", ".pullwright.yml"}
