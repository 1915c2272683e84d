# Creates the namespace, and waits until it can be used: a new server takes some seconds over both.
for _ in $(seq 60); do
  temporal workflow count --namespace default && exit 0
  temporal operator namespace create --namespace default --retention 7d
  sleep 2
done
exit 1
