# A job of 4 ranks, one to a pod. Build the image from Containerfile, then:
#   head -c 32 /dev/urandom | base64 | kubectl create secret generic oriel --from-file=secret=/dev/stdin
#   kubectl apply -f kubernetes.yaml
# Gives each pod a name, such as oriel-0.oriel.
apiVersion: v1
kind: Service
metadata:
  name: oriel
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: oriel
  ports:
    - name: metrics
      port: 9400
---
apiVersion: batch/v1
kind: Job
metadata:
  name: oriel
spec:
  completionMode: Indexed
  # These two and ORIEL_SIZE must be equal.
  completions: 4
  parallelism: 4
  # A rank that fails ends the job, and one that is started again cannot rejoin.
  backoffLimit: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9400"
        prometheus.io/path: /metrics
        # The pod needs an IP address on the RDMA port. Name your Multus attachment for it.
        k8s.v1.cni.cncf.io/networks: rdma
    spec:
      subdomain: oriel
      restartPolicy: Never
      enableServiceLinks: false
      containers:
        - name: rank
          image: oriel
          imagePullPolicy: IfNotPresent
          args: [exec, examples/RandomAccess.java]
          env:
            - name: ORIEL_RANK
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: ORIEL_SIZE
              value: "4"
            - name: ORIEL_COORDINATOR
              value: oriel-0.oriel:7400
            - name: ORIEL_SECRET_FILE
              value: /etc/oriel/secret
            # Long enough to schedule every pod and pull its image.
            - name: ORIEL_JOIN_TIMEOUT
              value: 10m
            - name: ORIEL_METRICS_PORT
              value: "9400"
          ports:
            - name: metrics
              containerPort: 9400
          resources:
            requests:
              cpu: "2"
            limits:
              memory: 4Gi
              # As your RDMA device plugin names it. Without this and the attachment, ranks use TCP.
              rdma/hca_shared_devices_a: 1
          securityContext:
            capabilities:
              # Lifts the memlock limit, for a container that runs as root.
              add: [IPC_LOCK]
          volumeMounts:
            - name: secret
              mountPath: /etc/oriel
              readOnly: true
            - name: shm
              mountPath: /dev/shm
      volumes:
        - name: secret
          secret:
            secretName: oriel
            defaultMode: 0400
        - name: shm
          emptyDir:
            medium: Memory
