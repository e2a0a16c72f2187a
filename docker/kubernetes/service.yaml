# Headless: the name resolves to every ready pod, and clients take them in turn.
# Behind one cluster address, all of a client's streams would go to one pod.
apiVersion: v1
kind: Service
metadata:
  name: hullcast
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: hullcast}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
    - {name: metrics, port: 9464, targetPort: metrics}
